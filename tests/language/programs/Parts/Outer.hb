open Inner

def scaled(x) ≔ base · x
