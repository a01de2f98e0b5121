from raurau.house import CarefulBot


class Mine(CarefulBot):
    pass
