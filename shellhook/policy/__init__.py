"""From effects to findings (`judge`), and from findings to an action (`decide`)."""
