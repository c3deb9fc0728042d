package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"lead/internal/text"
)

// field is a line that the user types.
type field struct{ input textinput.Model }

func newField() *field {
	input := textinput.New()
	input.Prompt = "› "
	input.KeyMap.Paste.SetEnabled(false) // It would start a clipboard program. The terminal's own paste works.
	input.SetStyles(textinput.Styles{})
	input.Focus()
	return &field{input}
}

func (f *field) update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: text.Plain(text.Decode([]byte(paste.Content)))}
	}
	f.input, _ = f.input.Update(msg)
}

func (f *field) text() string { return strings.TrimSpace(f.input.Value()) }

func (f *field) draw(label string, width int, hints ...hint) []string {
	f.input.SetWidth(max(width-4, 1))
	return append(append(strong.wrap(label, width), f.input.View()), legend(width, hints...)...)
}

// keyOf returns the name of the key that msg is about, or "".
func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}
