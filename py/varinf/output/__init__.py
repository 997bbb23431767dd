"""How results reach a person: as tables, as progress, and through ArviZ."""
