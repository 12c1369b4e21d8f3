"""What a texel is made of, and where it lies in memory."""
