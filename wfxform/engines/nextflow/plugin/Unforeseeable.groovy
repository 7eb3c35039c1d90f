package wfxform

/** Why a task cannot be worked out in advance. The message is shown to the user. */
class Unforeseeable extends RuntimeException {
    Unforeseeable(String reason) {
        super(reason, null, false, false)
    }
}
