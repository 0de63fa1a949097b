package gateway

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

const (
	maxRequest   = 64 << 20 // as sent, and again once decompressed
	maxModelName = 256
	zstdWindow   = 8 << 20 // the most that HTTP allows
	valueSize    = 64      // about what a JSON value takes once it is decoded, however short it is
)

var errTooLarge = fmt.Errorf("the request is over %d MiB; send less", maxRequest>>20)

// A body is a request's body. Nobody changes it, so its fields may share their memory.
type body struct {
	sent []byte
	text string // decompressed
}

// readBody reads a request's body, and counts it among what the caller's trial holds.
func (c *caller) readBody(r *http.Request) (body, error) {
	if r.ContentLength > maxRequest {
		return body{}, errTooLarge
	}
	sent, err := c.readAll(r.Body, r.ContentLength)
	if err != nil {
		return body{}, err
	}
	plain, err := c.decompress(sent, r.Header.Get("Content-Encoding"))
	if err == nil {
		err = c.Hold(valueSize * bytes.Count(plain, []byte(",")))
	}
	if err != nil {
		return body{}, err
	}
	return body{sent, unsafe.String(unsafe.SliceData(plain), len(plain))}, nil
}

func (c *caller) decompress(sent []byte, encoding string) (plain []byte, err error) {
	var decoder io.Reader
	switch strings.ToLower(encoding) {
	case "", "identity":
		return sent, nil
	case "gzip":
		decoder, err = gzip.NewReader(bytes.NewReader(sent))
	case "zstd":
		if err := c.Hold(zstdWindow); err != nil {
			return nil, err
		}
		defer c.Hold(-zstdWindow) //nolint:errcheck // there is always room for less
		// With no concurrency it holds nothing to close.
		decoder, err = zstd.NewReader(bytes.NewReader(sent), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
	default:
		err = fmt.Errorf("its encoding %.20q is unknown; use gzip, zstd or none", encoding)
	}
	if err != nil {
		return nil, fmt.Errorf("the request cannot be read: %w", err)
	}
	return c.readAll(decoder, 0)
}

// readAll reads about size bytes, and no more than a request may have. It finds room for each piece first.
func (c *caller) readAll(r io.Reader, size int64) ([]byte, error) {
	const piece = 256 << 10
	var data bytes.Buffer
	for {
		if err := c.Hold(piece); err != nil {
			return nil, err
		}
		data.Grow(int(min(max(size, 0), piece)) + bytes.MinRead)
		n, err := data.ReadFrom(io.LimitReader(r, piece))
		switch {
		case err != nil:
			return nil, fmt.Errorf("the request cannot be read: %w", err)
		case data.Len() > maxRequest:
			return nil, errTooLarge
		case n < piece:
			return data.Bytes(), c.Hold(int(n) - piece)
		}
	}
}

// checkObject fails unless text is a JSON object.
func checkObject(text string) error {
	// gjson's check is several times as fast, but recurses without a bound.
	shallow := strings.Count(text, "[")+strings.Count(text, "{") < 10_000
	if strings.HasPrefix(strings.TrimSpace(text), "{") && (shallow && gjson.Valid(text) || !shallow && json.Valid([]byte(text))) {
		return nil
	}
	return errors.New("the request's body is not a JSON object")
}

// modelIn returns the model that a JSON body or a form names, if it names one.
func modelIn(header http.Header, text string) (string, error) {
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if mediaType != "multipart/form-data" {
		return gjson.Get(text, "model").Str, checkObject(text)
	}
	for form := multipart.NewReader(strings.NewReader(text), params["boundary"]); ; {
		part, err := form.NextPart()
		if err != nil {
			return "", nil //nolint:nilerr // the provider judges the form
		}
		if part.FormName() == "model" {
			name, err := io.ReadAll(io.LimitReader(part, maxModelName+1))
			return string(name), err
		}
	}
}
