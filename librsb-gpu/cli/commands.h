/* The commands, in the order of the help. COMMAND(x) stands for x_command, in x.c. */
COMMAND(info)
COMMAND(generate)
COMMAND(multiply)
COMMAND(options)
