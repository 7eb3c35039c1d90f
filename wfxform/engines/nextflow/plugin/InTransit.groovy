package wfxform

/** An item has left one step and not reached the next, so a forecast would miss it. */
class InTransit extends RuntimeException {
    InTransit() {
        super(null, null, false, false)
    }
}
