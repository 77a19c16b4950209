package diag

import (
	"strings"
	"testing"
)

func TestLongWordsAreNotSearchedForSlips(t *testing.T) {
	word := strings.Repeat("a", maxWord+1)
	if IsTypo(word, word+"b") || Nearest(word, []string{word + "b"}) != "" {
		t.Error("a word over the limit was compared")
	}
}
