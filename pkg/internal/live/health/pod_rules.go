package health

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// severity orders what can hold a Pod up, so that the worst is the one that is named.
type severity int

const (
	// starting is nothing wrong so far.
	starting severity = iota
	unready
	mayRecover
	ended
	cannotStart
)

// podProblem is why a Pod is not ready.
type podProblem struct {
	*corev1.Pod
	severity severity
	// reason is empty for a Pod that is merely starting.
	reason string
	// container is the one at fault, if one is.
	container corev1.ContainerStatus
}

// worstProblem returns nil if all Pods are ready or done. Among equals it is the newest Pod's.
func worstProblem(pods []*corev1.Pod) *podProblem {
	var problems []*podProblem
	for _, pod := range pods {
		if problem := problemOf(pod); problem != nil {
			problems = append(problems, problem)
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return slices.MaxFunc(problems, func(a, b *podProblem) int {
		byAge := a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		return cmp.Or(cmp.Compare(a.severity, b.severity), byAge, cmp.Compare(a.Name, b.Name))
	})
}

// problemOf returns nil for a Pod that is ready or done.
func problemOf(pod *corev1.Pod) *podProblem {
	if pod.Status.Phase == corev1.PodSucceeded {
		return nil
	}
	worst := &podProblem{Pod: pod}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			return nil
		}
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			worst.severity = mayRecover
			worst.reason = "it cannot be scheduled yet" + condition{reason: c.Reason, message: c.Message}.why()
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		level, reason := containerProblem(container, specOf(pod.Spec, container.Name).Image)
		if level > worst.severity {
			worst.severity = level
			worst.reason = "container " + container.Name + " " + reason
			worst.container = container
		}
	}
	return worst
}

// containerProblem words a loop the same in each of its stages, so that progress names it once.
func containerProblem(c corev1.ContainerStatus, image string) (severity, string) {
	waiting := cmp.Or(c.State.Waiting, &corev1.ContainerStateWaiting{})
	exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	switch waiting.Reason {
	case "InvalidImageName":
		return cannotStart, fmt.Sprintf("has the invalid image name %q (InvalidImageName)", image)
	case "ErrImageNeverPull":
		return cannotStart, fmt.Sprintf("may not pull %q, which its node lacks (ErrImageNeverPull)", image)
	case "ErrImagePull", "ImagePullBackOff":
		return mayRecover, fmt.Sprintf("cannot pull %q (ImagePullBackOff), which may recover", image)
	case "CrashLoopBackOff":
		return mayRecover, crashLoop(exit)
	case "", "ContainerCreating", "PodInitializing":
	default:
		return mayRecover, "cannot start yet" + condition{reason: waiting.Reason, message: waiting.Message}.why()
	}
	switch {
	case c.Ready, c.State.Terminated != nil && exit.ExitCode == 0 && c.RestartCount == 0:
		return starting, ""
	case exit != nil && c.RestartCount > 0:
		return mayRecover, crashLoop(exit)
	case exit != nil:
		return ended, exitOf(exit)
	case c.State.Running != nil:
		return unready, "is running, and not ready"
	}
	return starting, ""
}

func crashLoop(last *corev1.ContainerStateTerminated) string {
	const loop = "keeps restarting (CrashLoopBackOff), which may recover"
	if last == nil {
		return loop
	}
	return exitOf(last) + " and " + loop
}

func exitOf(exit *corev1.ContainerStateTerminated) string {
	return fmt.Sprintf("exited with %d", exit.ExitCode) + condition{reason: exit.Reason}.why()
}

// specOf returns an empty container if the Pod has none of that name.
func specOf(pod corev1.PodSpec, name string) corev1.Container {
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}

// logToShow reports whether the container has written a log, and whether its previous run has the cause.
func (p podProblem) logToShow() (exists, previous bool) {
	c := p.container
	previous = c.State.Terminated == nil && c.LastTerminationState.Terminated != nil
	return previous || c.State.Running != nil || c.State.Terminated != nil, previous
}

// isRepeatedBy reports whether Pods of the given spec would have the same unusable image.
func (p podProblem) isRepeatedBy(next corev1.PodSpec) bool {
	was := specOf(p.Spec, p.container.Name)
	will := specOf(next, p.container.Name)
	if p.severity != cannotStart || was.Image != will.Image {
		return false
	}
	return p.container.State.Waiting.Reason == "InvalidImageName" || will.ImagePullPolicy == corev1.PullNever
}
