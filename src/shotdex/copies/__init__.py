"""Where else does this footage appear?"""
