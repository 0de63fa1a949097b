package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/trialbox/trialbox/internal/blob"
)

// save stores recordings as JSON Lines, without making a second copy in memory.
func save(ctx context.Context, blobs blob.Store, recordings []recording) (blob.Digest, error) {
	r, w := io.Pipe()
	defer r.Close()
	go func() {
		var err error
		for i, encoder := 0, json.NewEncoder(w); i < len(recordings) && err == nil; i++ {
			err = encoder.Encode(recordings[i])
		}
		w.CloseWithError(err)
	}()
	digest, _, err := blobs.Put(ctx, r)
	return digest, err
}

// restore reads what save stored.
func restore(ctx context.Context, blobs blob.Store, digest blob.Digest) ([]recording, error) {
	stored, err := blobs.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	var recordings []recording
	for decoder := json.NewDecoder(stored); ; {
		var r recording
		if err := decoder.Decode(&r); errors.Is(err, io.EOF) {
			return recordings, nil
		} else if err != nil {
			return nil, fmt.Errorf("its stored recordings are damaged: %w", err)
		}
		recordings = append(recordings, r)
	}
}
