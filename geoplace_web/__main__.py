from geoplace_web.cli import main

main()
