from multiprocessing import freeze_support

from chartfusion_gui.cli.main import main

if __name__ == "__main__":
    freeze_support()
    main()
