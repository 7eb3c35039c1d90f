"""The time that the tool sees: that of a run which began after its last input was made.

    real    start ── works ── held ── works ──── held ──── works ── end
    seen                                   (lead) start ── works ── works ── works ── end

While one thread is held, all stand still, and so do the clocks, the timed waits and the timers.
The wall clock starts ahead of the real one, so that inputs made meanwhile lie in its past.
"""
