/** Is on no class path: natives.c defines it. */
class Defined {}
