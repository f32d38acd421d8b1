"""Hip travel scaled to the character, and leg IK that keeps planted feet planted.

Each ankle has a goal: the performer's, scaled by leg length and moved out to the character's own
stance. The hips give way first, since that costs no angle. The legs take what is left, up to a
limit. Nothing depends on earlier frames, and all lengths are in legs: thigh plus shin make 1.
"""
