let joint = `
    body a
    constraint a.position + a.rotation
`;
constraint(joint, #{ a: cube(1) });
