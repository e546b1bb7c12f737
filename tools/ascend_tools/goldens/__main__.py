from ascend_tools.goldens import main

raise SystemExit(main())
