# Values for this cluster alone. They win over values.yaml, and edits here survive a rebuild.
