from cp4gen.cli import main

if __name__ == "__main__":
    main(prog_name="cp4gen")
