// Two qubits with two inputs, for --param, --gradient and --sweep.
OPENQASM 3;
include "stdgates.inc";

input float theta;
input float phi;
qubit[2] q;

ry(theta) q[0];
crx(2 * theta + phi) q[0], q[1];
