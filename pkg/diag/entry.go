package diag

// Entry is a diagnostic, or one of its notes, for programs.
type Entry struct {
	Level   string  `json:"level,omitempty"`
	Code    string  `json:"code,omitempty"`
	Release string  `json:"release,omitempty"`
	Subject string  `json:"subject,omitempty"`
	Message string  `json:"msg"`
	File    string  `json:"file,omitempty"`
	Line    int32   `json:"line,omitempty"`
	Column  int32   `json:"column,omitempty"`
	Hint    string  `json:"hint,omitempty"`
	Notes   []Entry `json:"notes,omitempty"`
}

// Entries returns the sorted diagnostics as aicr prints them in JSON. Credentials are masked.
func (l List) Entries() []Entry {
	out := []Entry{}
	for _, d := range l.Sorted().Masked() {
		entry := entryAt(d.Pos, d.Message)
		entry.Level = d.Severity.String()
		entry.Code = d.Code
		entry.Release = d.Release
		entry.Subject = d.Subject
		entry.Hint = d.Hint
		for _, note := range d.Notes {
			entry.Notes = append(entry.Notes, entryAt(note.Pos, note.Message))
		}
		out = append(out, entry)
	}
	return out
}

func entryAt(pos Pos, message string) Entry {
	return Entry{Message: message, File: pos.File(), Line: pos.Line, Column: pos.Col}
}
