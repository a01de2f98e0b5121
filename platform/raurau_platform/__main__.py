from raurau_platform.cli import main

if __name__ == "__main__":
    main(prog_name="raurau")
