"""cinrad, which only reads the lowest sweep: no Python package detects fronts."""

import cinrad
import timing

timing.main(lambda files, out: [cinrad.io.CinradReader(str(path)).get_raw(0, 460, "REF") for path in files])
