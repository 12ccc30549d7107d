from bayesparity.cli import main

main()
