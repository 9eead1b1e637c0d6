# Prints the nest titles of a `.passes` file, and the sections whose pass matches `passes`.
/^after / { selected = $2 ~ "^(" passes "):$" }
/^nest at / || selected
