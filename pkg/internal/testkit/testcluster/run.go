package testcluster

import "errors"

// With runs a control plane for as long as work takes, for a program that is not a test.
func With(options Options, work func(*Cluster) error) error {
	c, err := start(options)
	if err != nil {
		return err
	}
	err = work(c)
	return errors.Join(err, c.stop())
}
