from shellhook.launch import main

main()
