from factcrew.cli import main

main()
