package scaffold

import "testing"

func TestATemplatesInstructionHasNoPlaceholders(t *testing.T) {
	got, err := instructionOf([]byte(`instruction: "{{customer.name}} wants {{ kinds[kept] }}, {{数量}}."`))
	if want := "[customer] wants [kinds], [数量]."; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
