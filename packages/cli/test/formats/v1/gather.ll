; ModuleID = 'squall'

define void @gather_kernel(i32 %picksLength, i32* noalias %picks, i32 %aLength, float* noalias %a, float %scale, i32 %outLength, float* noalias %out, i32* %report, double* noalias %partials, i32 %groups, i32* noalias %place) #0 {
entry.0:
  %t1 = getelementptr inbounds i32, i32* %place, i32 0
  %t2 = load i32, i32* %t1, align 4
  %t3 = getelementptr inbounds i32, i32* %place, i32 3
  %t4 = load i32, i32* %t3, align 4
  %t5 = zext i32 %t2 to i64
  %t6 = zext i32 %t4 to i64
  %t7 = sext i32 %picksLength to i64
  %t8 = add i64 %t7, 15
  %t9 = udiv i64 %t8, 16
  %t10 = add i64 %t5, 1
  %t11 = mul i64 %t9, %t5
  %t12 = udiv i64 %t11, %t6
  %t13 = mul i64 %t12, 16
  %t14 = call i64 @llvm.umin.i64(i64 %t13, i64 %t7)
  %t15 = trunc i64 %t14 to i32
  %t16 = mul i64 %t9, %t10
  %t17 = udiv i64 %t16, %t6
  %t18 = mul i64 %t17, 16
  %t19 = call i64 @llvm.umin.i64(i64 %t18, i64 %t7)
  %t20 = trunc i64 %t19 to i32
  %t21 = sub i32 %t20, %t15
  %t22 = call i32 @llvm.smax.i32(i32 %t21, i32 0)
  %t23 = insertelement <16 x double> poison, double 0.0, i32 0
  %t24 = shufflevector <16 x double> %t23, <16 x double> poison, <16 x i32> zeroinitializer
  %t25 = and i32 %t22, -16
  %t26 = insertelement <16 x i32> poison, i32 %aLength, i32 0
  %t27 = shufflevector <16 x i32> %t26, <16 x i32> poison, <16 x i32> zeroinitializer
  %t28 = insertelement <16 x float> poison, float %scale, i32 0
  %t29 = shufflevector <16 x float> %t28, <16 x float> poison, <16 x i32> zeroinitializer
  %t30 = icmp slt i32 0, %t25
  br i1 %t30, label %loop.1, label %end.10
loop.1:
  %i = phi i32 [ 0, %entry.0 ], [ %t57, %next.9 ]
  %sum = phi <16 x double> [ %t24, %entry.0 ], [ %sum_14, %next.9 ]
  %t31 = add nsw i32 %t15, %i
  %t32 = getelementptr i32, i32* %picks, i32 %t31
  %t33 = bitcast i32* %t32 to <16 x i32>*
  %t34 = load <16 x i32>, <16 x i32>* %t33, align 4
  %t35 = icmp ule <16 x i32> %t27, %t34
  %t36 = bitcast <16 x i1> %t35 to i16
  %t37 = icmp ne i16 %t36, zeroinitializer
  br i1 %t37, label %then.2, label %end.8
then.2:
  br label %loop.3
loop.3:
  %t38 = phi i32 [ 0, %then.2 ], [ %t40, %end.4 ]
  %t39 = extractelement <16 x i1> %t35, i32 %t38
  br i1 %t39, label %end.5, label %end.4
end.4:
  %t40 = add i32 %t38, 1
  br label %loop.3
end.5:
  %t41 = phi i32 [ %t38, %loop.3 ]
  %t42 = extractelement <16 x i32> %t34, i32 %t41
  %t43 = getelementptr inbounds i32, i32* %report, i32 0
  %t44 = cmpxchg i32* %t43, i32 0, i32 1 monotonic monotonic, align 4
  %t45 = extractvalue { i32, i1 } %t44, 0
  %t46 = icmp eq i32 %t45, 0
  br i1 %t46, label %then.6, label %end.7
then.6:
  %t47 = getelementptr inbounds i32, i32* %report, i32 3
  store i32 %t42, i32* %t47, align 4
  %t48 = getelementptr inbounds i32, i32* %report, i32 4
  store i32 %aLength, i32* %t48, align 4
  br label %end.7
end.7:
  br label %end.18
end.8:
  %t49 = getelementptr float, float* %a, <16 x i32> %t34
  %t50 = insertelement <16 x i1> poison, i1 true, i32 0
  %t51 = shufflevector <16 x i1> %t50, <16 x i1> poison, <16 x i32> zeroinitializer
  %t52 = call <16 x float> @llvm.masked.gather.v16f32.v16p0f32(<16 x float*> %t49, i32 4, <16 x i1> %t51, <16 x float> zeroinitializer)
  %t53 = fmul <16 x float> %t29, %t52
  %t54 = getelementptr float, float* %out, i32 %t31
  %t55 = bitcast float* %t54 to <16 x float>*
  store <16 x float> %t53, <16 x float>* %t55, align 4
  %t56 = fpext <16 x float> %t53 to <16 x double>
  %sum_2 = fadd <16 x double> %sum, %t56
  br label %next.9
next.9:
  %sum_14 = phi <16 x double> [ %sum_2, %end.8 ]
  %t57 = add nsw i32 %i, 16
  %t58 = icmp slt i32 %t57, %t25
  br i1 %t58, label %loop.1, label %end.10
end.10:
  %sum_3 = phi <16 x double> [ %t24, %entry.0 ], [ %sum_14, %next.9 ]
  %sum_4 = shufflevector <16 x double> %sum_3, <16 x double> %sum_3, <16 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %sum_5 = fadd <16 x double> %sum_3, %sum_4
  %sum_6 = shufflevector <16 x double> %sum_5, <16 x double> %sum_5, <16 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3, i32 12, i32 13, i32 14, i32 15, i32 8, i32 9, i32 10, i32 11>
  %sum_7 = fadd <16 x double> %sum_5, %sum_6
  %sum_8 = shufflevector <16 x double> %sum_7, <16 x double> %sum_7, <16 x i32> <i32 2, i32 3, i32 0, i32 1, i32 6, i32 7, i32 4, i32 5, i32 10, i32 11, i32 8, i32 9, i32 14, i32 15, i32 12, i32 13>
  %sum_9 = fadd <16 x double> %sum_7, %sum_8
  %sum_10 = shufflevector <16 x double> %sum_9, <16 x double> %sum_9, <16 x i32> <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6, i32 9, i32 8, i32 11, i32 10, i32 13, i32 12, i32 15, i32 14>
  %t59 = fadd <16 x double> %sum_9, %sum_10
  %t60 = extractelement <16 x double> %t59, i32 0
  %t61 = icmp slt i32 %t25, %t22
  br i1 %t61, label %loop.11, label %end.17
loop.11:
  %i_2 = phi i32 [ %t25, %end.10 ], [ %t76, %next.16 ]
  %sum_11 = phi double [ %t60, %end.10 ], [ %sum_15, %next.16 ]
  %i_3 = add nsw i32 %t15, %i_2
  %t62 = getelementptr inbounds i32, i32* %picks, i32 %i_3
  %t63 = load i32, i32* %t62, align 4
  %t64 = icmp ule i32 %aLength, %t63
  br i1 %t64, label %then.12, label %end.15
then.12:
  %t65 = getelementptr inbounds i32, i32* %report, i32 0
  %t66 = cmpxchg i32* %t65, i32 0, i32 1 monotonic monotonic, align 4
  %t67 = extractvalue { i32, i1 } %t66, 0
  %t68 = icmp eq i32 %t67, 0
  br i1 %t68, label %then.13, label %end.14
then.13:
  %t69 = getelementptr inbounds i32, i32* %report, i32 3
  store i32 %t63, i32* %t69, align 4
  %t70 = getelementptr inbounds i32, i32* %report, i32 4
  store i32 %aLength, i32* %t70, align 4
  br label %end.14
end.14:
  br label %end.18
end.15:
  %t71 = getelementptr inbounds float, float* %a, i32 %t63
  %t72 = load float, float* %t71, align 4
  %t73 = fmul float %scale, %t72
  %t74 = getelementptr inbounds float, float* %out, i32 %i_3
  store float %t73, float* %t74, align 4
  %t75 = fpext float %t73 to double
  %sum_12 = fadd double %sum_11, %t75
  br label %next.16
next.16:
  %sum_15 = phi double [ %sum_12, %end.15 ]
  %t76 = add nsw i32 %i_2, 1
  %t77 = icmp slt i32 %t76, %t22
  br i1 %t77, label %loop.11, label %end.17
end.17:
  %sum_13 = phi double [ %t60, %end.10 ], [ %sum_15, %next.16 ]
  %t78 = fadd double %sum_13, 0.0
  br label %end.18
end.18:
  %t94 = phi double [ 0.0, %end.7 ], [ 0.0, %end.14 ], [ %t78, %end.17 ]
  %t79 = getelementptr inbounds i32, i32* %place, i32 3
  %t80 = load i32, i32* %t79, align 4
  %t81 = getelementptr inbounds i32, i32* %place, i32 4
  %t82 = load i32, i32* %t81, align 4
  %t83 = getelementptr inbounds i32, i32* %place, i32 2
  %t84 = load i32, i32* %t83, align 4
  %t85 = mul i32 %t84, %t82
  %t86 = getelementptr inbounds i32, i32* %place, i32 1
  %t87 = load i32, i32* %t86, align 4
  %t88 = add i32 %t85, %t87
  %t89 = mul i32 %t88, %t80
  %t90 = getelementptr inbounds i32, i32* %place, i32 0
  %t91 = load i32, i32* %t90, align 4
  %t92 = add i32 %t89, %t91
  %t93 = getelementptr inbounds double, double* %partials, i32 %t92
  store double %t94, double* %t93, align 8
  br label %return.19
return.19:
  ret void
}

@gather_kernel.scratch = constant i64 0, align 8

define void @gather_kernel.run(i64* %arguments, i32* %place, i8* %scratch) #0 {
  %t1 = getelementptr inbounds i64, i64* %arguments, i32 0
  %t2 = bitcast i64* %t1 to i32*
  %t3 = load i32, i32* %t2, align 8
  %t4 = getelementptr inbounds i64, i64* %arguments, i32 1
  %t5 = bitcast i64* %t4 to i32**
  %t6 = load i32*, i32** %t5, align 8
  %t7 = getelementptr inbounds i64, i64* %arguments, i32 2
  %t8 = bitcast i64* %t7 to i32*
  %t9 = load i32, i32* %t8, align 8
  %t10 = getelementptr inbounds i64, i64* %arguments, i32 3
  %t11 = bitcast i64* %t10 to float**
  %t12 = load float*, float** %t11, align 8
  %t13 = getelementptr inbounds i64, i64* %arguments, i32 4
  %t14 = bitcast i64* %t13 to float*
  %t15 = load float, float* %t14, align 8
  %t16 = getelementptr inbounds i64, i64* %arguments, i32 5
  %t17 = bitcast i64* %t16 to i32*
  %t18 = load i32, i32* %t17, align 8
  %t19 = getelementptr inbounds i64, i64* %arguments, i32 6
  %t20 = bitcast i64* %t19 to float**
  %t21 = load float*, float** %t20, align 8
  %t22 = getelementptr inbounds i64, i64* %arguments, i32 7
  %t23 = bitcast i64* %t22 to i32**
  %t24 = load i32*, i32** %t23, align 8
  %t25 = getelementptr inbounds i64, i64* %arguments, i32 8
  %t26 = bitcast i64* %t25 to double**
  %t27 = load double*, double** %t26, align 8
  %t28 = getelementptr inbounds i64, i64* %arguments, i32 9
  %t29 = bitcast i64* %t28 to i32*
  %t30 = load i32, i32* %t29, align 8
  call void @gather_kernel(i32 %t3, i32* %t6, i32 %t9, float* %t12, float %t15, i32 %t18, float* %t21, i32* %t24, double* %t27, i32 %t30, i32* %place)
  ret void
}

define void @gather_finish(i32 %picksLength, i32* noalias %picks, i32 %aLength, float* noalias %a, float %scale, i32 %outLength, float* noalias %out, i32* noalias %report, double* noalias %partials, i32 %groups, i32* noalias %place) #0 {
entry.0:
  %t1 = icmp ult i32 0, %groups
  br i1 %t1, label %loop.1, label %end.3
loop.1:
  %group = phi i32 [ 0, %entry.0 ], [ %t4, %next.2 ]
  %sum_2 = phi double [ 0.0, %entry.0 ], [ %sum_4, %next.2 ]
  %t2 = getelementptr inbounds double, double* %partials, i32 %group
  %sum = load double, double* %t2, align 8
  %t3 = fadd double %sum_2, %sum
  br label %next.2
next.2:
  %sum_4 = phi double [ %t3, %loop.1 ]
  %t4 = add i32 %group, 1
  %t5 = icmp ult i32 %t4, %groups
  br i1 %t5, label %loop.1, label %end.3
end.3:
  %t9 = phi double [ 0.0, %entry.0 ], [ %sum_4, %next.2 ]
  %t6 = getelementptr inbounds i32, i32* %report, i32 0
  %t7 = load i32, i32* %t6, align 4
  %t8 = icmp eq i32 %t7, 0
  br i1 %t8, label %then.4, label %end.5
then.4:
  %sum_3 = fadd double %t9, 0.0
  %t10 = bitcast double %sum_3 to i64
  %t11 = lshr i64 %t10, 32
  %t12 = trunc i64 %t10 to i32
  %t13 = trunc i64 %t11 to i32
  %t14 = getelementptr inbounds i32, i32* %report, i32 1
  store i32 %t12, i32* %t14, align 4
  %t15 = getelementptr inbounds i32, i32* %report, i32 2
  store i32 %t13, i32* %t15, align 4
  br label %end.5
end.5:
  br label %return.6
return.6:
  ret void
}

@gather_finish.scratch = constant i64 0, align 8

define void @gather_finish.run(i64* %arguments, i32* %place, i8* %scratch) #0 {
  %t1 = getelementptr inbounds i64, i64* %arguments, i32 0
  %t2 = bitcast i64* %t1 to i32*
  %t3 = load i32, i32* %t2, align 8
  %t4 = getelementptr inbounds i64, i64* %arguments, i32 1
  %t5 = bitcast i64* %t4 to i32**
  %t6 = load i32*, i32** %t5, align 8
  %t7 = getelementptr inbounds i64, i64* %arguments, i32 2
  %t8 = bitcast i64* %t7 to i32*
  %t9 = load i32, i32* %t8, align 8
  %t10 = getelementptr inbounds i64, i64* %arguments, i32 3
  %t11 = bitcast i64* %t10 to float**
  %t12 = load float*, float** %t11, align 8
  %t13 = getelementptr inbounds i64, i64* %arguments, i32 4
  %t14 = bitcast i64* %t13 to float*
  %t15 = load float, float* %t14, align 8
  %t16 = getelementptr inbounds i64, i64* %arguments, i32 5
  %t17 = bitcast i64* %t16 to i32*
  %t18 = load i32, i32* %t17, align 8
  %t19 = getelementptr inbounds i64, i64* %arguments, i32 6
  %t20 = bitcast i64* %t19 to float**
  %t21 = load float*, float** %t20, align 8
  %t22 = getelementptr inbounds i64, i64* %arguments, i32 7
  %t23 = bitcast i64* %t22 to i32**
  %t24 = load i32*, i32** %t23, align 8
  %t25 = getelementptr inbounds i64, i64* %arguments, i32 8
  %t26 = bitcast i64* %t25 to double**
  %t27 = load double*, double** %t26, align 8
  %t28 = getelementptr inbounds i64, i64* %arguments, i32 9
  %t29 = bitcast i64* %t28 to i32*
  %t30 = load i32, i32* %t29, align 8
  call void @gather_finish(i32 %t3, i32* %t6, i32 %t9, float* %t12, float %t15, i32 %t18, float* %t21, i32* %t24, double* %t27, i32 %t30, i32* %place)
  ret void
}

declare i64 @llvm.umin.i64(i64, i64)
declare i32 @llvm.smax.i32(i32, i32)
declare <16 x float> @llvm.masked.gather.v16f32.v16p0f32(<16 x float*>, i32, <16 x i1>, <16 x float>)
attributes #0 = { nounwind "tune-cpu"="generic" "target-features"="" "prefer-vector-width"="128" "min-legal-vector-width"="128" }
