package trial

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const (
	maxImage       = 3 << 20 // which every provider takes, even in base64
	maxImages      = 100     // in one trial
	maxImagesBytes = 64 << 20
)

// keepImages stores and returns a result's images. Of each that it leaves out, it tells the agent in the output.
// Calls that are under way at once may each use what room is left.
func (t *Trial) keepImages(result *tool.Result) (kept []trajectory.Image) {
	if len(result.Images) == 0 {
		return nil
	}
	count, size := t.imagesSoFar()
	var reasons []string
	for _, given := range result.Images {
		// Providers refuse an image whose stated type is not its own.
		image := trajectory.Image{MediaType: http.DetectContentType(given.Data), Bytes: len(given.Data), Data: given.Data}
		if reason := whyLeaveOut(image, count, size); reason != "" {
			reasons = append(reasons, "\n[an image was left out: "+reason+"]")
			continue
		}
		var err error
		if image.Digest, _, err = t.host.Blobs.Put(t.acting, bytes.NewReader(image.Data)); err != nil {
			t.endActing(storeError{err})
			return nil
		}
		kept, count, size = append(kept, image), count+1, size+image.Bytes
	}
	slices.Sort(reasons)
	result.Output += strings.Join(slices.Compact(reasons), "")
	return kept
}

func whyLeaveOut(image trajectory.Image, count, size int) string {
	switch {
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.MediaType):
		return "it is not PNG, JPEG, GIF or WebP"
	case image.Bytes > maxImage:
		return fmt.Sprintf("it is larger than %d MiB", maxImage>>20)
	case count >= maxImages || size+image.Bytes > maxImagesBytes:
		return fmt.Sprintf("a trial may have %d images, and %d MiB of them", maxImages, maxImagesBytes>>20)
	}
	return ""
}

func (t *Trial) imagesSoFar() (count, size int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, event := range t.events {
		if event.ToolCall == nil {
			continue
		}
		for _, image := range event.ToolCall.Images {
			count, size = count+1, size+image.Bytes
		}
	}
	return count, size
}

func withoutData(images []trajectory.Image) []trajectory.Image {
	images = slices.Clone(images)
	for i := range images {
		images[i].Data = nil
	}
	return images
}

func digestsOf(images []trajectory.Image) string {
	var digests strings.Builder
	for _, image := range images {
		digests.WriteString(string(image.Digest))
	}
	return digests.String()
}
