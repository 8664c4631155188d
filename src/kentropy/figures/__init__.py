"""The look of every figure, and the figures that commands draw. A study's figures lie in its folder."""
