from asreval.cli import main

raise SystemExit(main())
