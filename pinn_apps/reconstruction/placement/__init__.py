"""Where to put sensors, so that the reconstruction from them errs least."""
