from texunit.cli import main

raise SystemExit(main())
