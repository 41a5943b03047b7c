from rocksense.cli.main import main

main()
