#!/usr/bin/env python
from geoplace_web.cli import main

if __name__ == "__main__":
    main()
