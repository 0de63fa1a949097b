// Package oci keeps OCI images on this machine, with no daemon.
package oci

import (
	"context"
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// A Store is a folder of images, which several processes may share. It is safe for concurrent use.
type Store struct {
	Dir string // backends and builders keep what they derive from images in folders of their own below it
}

// Get returns a stored image by the digest of its manifest. The error for a missing one matches [io/fs.ErrNotExist].
func (s *Store) Get(string) (v1.Image, error) { return nil, errors.ErrUnsupported }

// Put stores an image with the layers that the store lacks, and returns its digest.
func (s *Store) Put(context.Context, v1.Image) (string, error) { return "", errors.ErrUnsupported }
