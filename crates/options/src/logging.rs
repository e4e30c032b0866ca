//! `-Xlog` and `-verbose`. grimsey logs two things, both to stdout: collections, and the loading of classes.

use crate::Settings;

impl Settings {
    /// Takes what follows `-Xlog:`. Returns whether all that it asks for is logged.
    pub(crate) fn configure_log(&mut self, text: &str) -> bool {
        let mut parts = text.split(':');
        let (selections, output) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let is_stdout = ["", "stdout", "#0"].contains(&output);
        let mut is_whole = is_stdout || ["stderr", "#1"].contains(&output);
        match selections {
            "disable" => (self.logs_collections, self.logs_classes) = (false, false),
            "async" => {}
            _ => {
                for selection in selections.split(',') {
                    let (tags, level) = selection.split_once('=').unwrap_or((selection, "info"));
                    // A healthy run has no warnings or errors to log.
                    let is_on = !["off", "warning", "error"].contains(&level);
                    match tags.trim_end_matches('*') {
                        "gc" if is_stdout => self.logs_collections = is_on,
                        "class+load" if is_stdout => self.logs_classes = is_on,
                        _ => is_whole &= !is_on,
                    }
                }
            }
        }
        is_whole
    }

    /// Takes what follows `-verbose:`. Returns whether that is logged.
    pub(crate) fn be_verbose(&mut self, topic: &str) -> bool {
        self.logs_classes |= topic == "class" || topic.is_empty();
        self.logs_collections |= topic == "gc";
        topic != "jni" && topic != "module"
    }
}
