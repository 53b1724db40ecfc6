from framestudy.cli import main

raise SystemExit(main())
