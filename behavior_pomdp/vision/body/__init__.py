"""The body front end: BlazePose says where people are, and flow says what happens in between."""
