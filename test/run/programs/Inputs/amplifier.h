#pragma once

extern int gain;
#pragma acc declare create(gain)

#pragma acc routine seq
int amplifyValue(int x);
#pragma acc routine vector
int sumRow(const int *row, int n);
#pragma acc routine gang
void fillArray(int *a, int n);
void setOffset(int value);
