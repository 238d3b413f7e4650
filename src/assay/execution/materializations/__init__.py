"""What a node's table holds after dbt has run it, once or several times."""
