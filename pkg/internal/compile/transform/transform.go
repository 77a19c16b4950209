// Package transform holds the passes that change a plan by what its charts render: moving images to
// mirrors, and vendoring.
package transform
