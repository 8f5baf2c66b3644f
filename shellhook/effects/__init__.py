"""Works out what a command line would do. `walker.analyse` walks its tree, and lists its calls and their effects."""
