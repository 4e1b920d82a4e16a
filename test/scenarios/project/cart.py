total = 1  # TODO: count the cart

print(total)
