def offer_once(situation):
    return False
