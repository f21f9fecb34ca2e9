"""Each stage plans its work and declares its tables. It joins the science to the engine and the store."""
