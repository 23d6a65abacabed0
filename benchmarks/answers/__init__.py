"""How well a model answers behind the gate, beside no gate. All people in the tasks are invented."""
