"""The exceptions that texunit raises on purpose."""


class TexunitError(Exception):
    """The base of every error of ours."""


class ArgumentError(TexunitError, ValueError, TypeError):
    """An argument has the wrong name, type, shape or range."""


class DescriptorError(TexunitError, ValueError):
    """An image or sampler cannot exist on the target, or its words or memory are inconsistent."""


class DescriptorKindError(DescriptorError, TypeError):
    """A fetch was given another kind of descriptor than it reads."""


class FormatError(TexunitError, ValueError):
    """A format is unknown, or does not suit the data or the operation."""


class FileError(TexunitError):
    """A file cannot be read or written."""
