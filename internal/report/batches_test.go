package report

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/store"
)

func TestBatchesKeepTheirOrderAndStopAtAnError(t *testing.T) {
	trials := make([]store.Trial, 3000)
	var want strings.Builder
	want.WriteString("first ")
	for i := range trials {
		trials[i].Attempt, trials[i].AnswerUnread = i, i%7 == 0 && i > 1000
		fmt.Fprint(&want, i, " ")
	}
	broken := errors.New("broken")
	for failAt, wantErr := range map[int]error{-1: nil, 2000: broken} {
		var got strings.Builder
		err := writeInBatches(&got, trials, func(out *bytes.Buffer, batch []store.Trial, first bool) error {
			if first {
				out.WriteString("first ")
			}
			for _, trial := range batch {
				if trial.Attempt == failAt {
					return broken
				}
				fmt.Fprint(out, trial.Attempt, " ")
			}
			return nil
		})
		if !errors.Is(err, wantErr) || !strings.HasPrefix(want.String(), got.String()) || (got.Len() == want.Len()) != (err == nil) {
			t.Errorf("failing at %d: wrote %d of %d bytes, %v", failAt, got.Len(), want.Len(), err)
		}
	}
}
