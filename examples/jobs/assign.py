"""Label 30 prototypes, and pass each one's label on to the rows that it stands for."""

from sklearn.datasets import load_digits

import kentropy as ke

images, digits = load_digits(return_X_y=True)

pick, distance = ke.coreset(images, 30, purpose="prototypes").assign()
print(f"{(digits[pick] == digits).mean():.0%} get the right label; check row {distance.argmax()} first")
