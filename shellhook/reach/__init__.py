"""Which files an effect touches, and how sure that is. Only this expands a glob, evaluates `find` or follows a link."""
