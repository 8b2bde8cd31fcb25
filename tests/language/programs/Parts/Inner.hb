def base ≔ 10
def shadowed ≔ 1
private def hidden ≔ 5
def viaHidden ≔ hidden + 1
